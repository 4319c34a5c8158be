---
# New images roll over a running fabric, go wrong, and are interrupted.
scenario:
  name: upgrade
