import sys

from realmwp.cli import main

sys.exit(main())
