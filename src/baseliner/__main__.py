from baseliner.flows.cli import main

main()
