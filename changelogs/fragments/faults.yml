---
bugfixes:
  - A Docker engine's reply that trickles, never ends, is cut short or is a web page now fails the task within its time
    limit, with a message that names the engine.
  - On hosts with urllib3 1, a dropped connection is no longer reported as an unexpected keyword argument.
