"""What an application saw, a line for each event, in the file that its first argument names."""

import sys


def record(line):
    with open(sys.argv[1], "a", encoding="utf-8") as log:
        log.write(line + "\n")
