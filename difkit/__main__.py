"""`python -m difkit` is the `difkit` command."""

from difkit.cli import main

if __name__ == "__main__":
    main()
