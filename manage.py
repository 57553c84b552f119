#!/usr/bin/env python
from reviewapp.project.cli import main

if __name__ == "__main__":
    main()
