"""`python -m sketchsql`, which is also how torchrun starts it."""

from sketchsql.interfaces.cli import main

if __name__ == "__main__":
    main(prog_name="sketchsql")
