"""`python -m phutball` is the `phutball` command."""

from phutball._cli import main

if __name__ == "__main__":
    main()
