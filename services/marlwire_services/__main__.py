from marlwire_services.cli import main

main()
