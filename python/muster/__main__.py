"""The muster command, which an installed package has beside this file."""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "muster"), ["muster", *sys.argv[1:]])


if __name__ == "__main__":
    main()
