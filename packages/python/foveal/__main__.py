"""`python -m foveal` runs the command."""

import os
import subprocess
import sys

from ._binary import find_binary

if sys.platform == "win32":
    sys.exit(subprocess.call([find_binary(), *sys.argv[1:]]))
os.execv(find_binary(), ["foveal", *sys.argv[1:]])
