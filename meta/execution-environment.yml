---
dependencies:
  python: requirements.txt
