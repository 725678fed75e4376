from symverify.cli import main

main(prog_name="symverify")
