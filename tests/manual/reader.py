"""What is done with each kind of block and command in the manual. Any other kind is a failure."""

import functools
import importlib
import importlib.util
import pkgutil
import re
import shlex
import subprocess

import typer
import yaml

from marlwire_envs.voltage import profile_files
from marlwire_services import commands
from marlwire_services.experiment import loading
from marlwire_services.sweep import plan
from support import ROOT

PROGRAMS = ("marlwire", "make", "python", "node", "helm", "kubectl", "docker", "kind", "pip")
SMALLER = {"regret": " --episodes 4 --exploiter 12"}
"""What `warm.py` cannot shrink, since it is no setting of an experiment."""
NOT_OURS = (
    "pip install .",  # `make test-install`
    "pip install tensorboard",
    "tensorboard --logdir runs",
    "(cd clients/node && npm ci && npm run build)",  # `make test` has done it
)


@functools.cache
def command_line():
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)
    return typer.main.get_command(commands.app)


def recipe(words):
    """The lines that `make` would run. The files that they name must exist."""
    made = ["-o", ".venv/ready", "-o", "clients/node/dist/ready"]
    result = subprocess.run(["make", "-sn", *made, *words], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    for path in re.findall(r"\b(?:studies|examples|scripts|tests)/[\w/.-]+", result.stdout):
        assert (ROOT / path).exists(), f"make {' '.join(words)} needs {path}"
    return result.stdout.replace(".venv/bin/", "").splitlines()


class Reader:
    """Goes through one page, as someone who types all that it shows."""

    def __init__(self, shell):
        self.shell = shell
        self.releases, self.images = {}, set()

    def follow(self, block):
        if quoted := re.search(r"\]\((?:\.\./)?(examples/[^)]+)\)[^`]*:$", block.before):
            assert block.text in (ROOT / quoted[1]).read_text(), f"the block is not in {quoted[1]}"
            return
        treat = getattr(self, f"{block.language or 'text'}_block", None)
        assert treat, f"no treatment for a block of {block.language}"
        treat(block.text)

    def text_block(self, text):
        for line in text.splitlines():
            assert line.strip(" $").partition(" ")[0] not in PROGRAMS, f"put {line!r} in a block of sh"

    def sh_block(self, text):
        if "openssl req" in text:
            self.shell.run(text)
            return
        for line in text.replace("\\\n", "").splitlines():
            line, _, comment = map(str.strip, line.partition("#"))
            if line and line not in NOT_OURS:
                program, *words = shlex.split(line)
                assert program in PROGRAMS and hasattr(self, program), f"no treatment for {line!r}"
                if "Ctrl-C" in comment:
                    self.until_ready(line)
                else:
                    getattr(self, program)(line, words)

    def python_block(self, text):
        self.shell.write("block.py", text)
        self.shell.run("python block.py")

    def ts_block(self, text):
        (self.shell.folder / "node_modules").mkdir(exist_ok=True)
        (self.shell.folder / "node_modules/marlwire").symlink_to(ROOT / "clients/node")
        self.shell.write("block.mjs", text)
        self.shell.start("node block.mjs")
        self.shell.run(f"marlwire check 127.0.0.1:{re.search(r'port: ([0-9]+)', text)[1]} --env spread3")

    def json_block(self, text):
        assert '"role"' in text, "no treatment for JSON that is not a plan"
        self.shell.write("plan.json", text)

    def yaml_block(self, text):
        keys = yaml.safe_load(text).keys()
        name = "experiment.yaml" if "method" in keys else "sweep.yaml" if "methods" in keys else "values.yaml"
        self.shell.write(name, text)
        if "method" in keys:
            loading.load(self.shell.folder / name)
        elif "methods" in keys:
            plan.load(self.shell.folder / name, {})
        elif "scrape_configs" not in keys:
            assert keys <= loading.read(ROOT / "charts/marlwire/values.yaml").keys(), (
                "no treatment for this YAML"
            )
            self.shell.run(f"helm template own charts/marlwire -f {name}")

    def csv_block(self, text):
        assert profile_files._is_header(text.splitlines()[0].split(",")), "no treatment for this CSV"

    def execute(self, line):
        assert "marlwire values" in line or not re.search(r"(?<!127\.0\.0\.1):\d{4}", line), "only loopback"
        (self.shell.start if line.endswith("&") else self.shell.run)(line.removesuffix("&"))

    def until_ready(self, line):
        self.execute(f"{line} &")
        self.shell.interrupt()

    def marlwire(self, line, words):
        if words[0] in ("serve", "resume") and words[-1] != "&":
            self.until_ready(line)
        else:
            self.execute(line + SMALLER.get(words[0], ""))
        if words[0] == "swap":
            self.shell.interrupt()  # the live run, which would otherwise train beside the rest of the page

    def python(self, line, words):
        """Only examples are run: the others install packages or are benchmarks."""
        if words[0].startswith("examples/"):
            self.execute(line)
        else:
            assert importlib.util.find_spec(words[1]) if words[0] == "-m" else (ROOT / words[0]).is_file(), (
                line
            )

    def node(self, line, words):
        self.execute(line)

    def make(self, line, words):
        """Only the quick start is run."""
        lines = recipe(words)
        if words == ["run"]:
            self.sh_block("\n".join(lines))

    def helm(self, line, words):
        """With no cluster, the chart is rendered from the same values."""
        action, release, *rest = (word for word in words if word != "--reuse-values")
        assert action == "install" or (action in ("upgrade", "uninstall") and release in self.releases), line
        if action != "uninstall":
            self.releases[release] = self.shell.run(shlex.join(["helm", "template", release, *rest]))

    def kubectl(self, line, words):
        """The deployments and labels that it names must be in a release."""
        objects = [o for text in self.releases.values() for o in yaml.load_all(text, yaml.CSafeLoader) if o]
        if "-l" in words:
            wanted = {tuple(label.split("=")) for label in words[words.index("-l") + 1].split(",")}
            pods = [o["spec"]["template"] for o in objects if o["kind"] in ("Deployment", "Job")]
            assert any(wanted <= pod["metadata"]["labels"].items() for pod in pods), line
        else:
            assert words[1] in [
                f"deploy/{o['metadata']['name']}" for o in objects if o["kind"] == "Deployment"
            ]

    def docker(self, line, words):
        options = dict(zip(words[1:-1:2], words[2:-1:2], strict=True))
        assert (words[0], words[-1]) == ("build", ".") and options.keys() <= {"-f", "-t"}, line
        assert (ROOT / options.get("-f", "Dockerfile")).is_file(), line
        self.images.add(options["-t"])

    def kind(self, line, words):
        default = loading.read(ROOT / "charts/marlwire/values.yaml")["image"]["name"]
        assert words == ["load", "docker-image", default] and default in self.images, line
