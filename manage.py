#!/usr/bin/env python3
"""The same as the installed `rashomon` command."""

from annotate.site.cli import main

if __name__ == "__main__":
    main()
