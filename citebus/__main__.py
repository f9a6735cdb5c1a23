from citebus.cli.main import main

main(prog_name="citebus")
