about: No learning; scores the script in scripts.all
scripts: {all: random}
budget: {rounds: 0}
