import sys

from clustersheet.cli import main

sys.exit(main())
