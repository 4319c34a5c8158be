---
bugfixes:
  - A Docker engine's reply that trickles, never ends, is cut short or is a web page now fails the task within its time
    limit, with a message that names the engine.
  - On hosts with urllib3 1, a dropped connection is no longer reported as an unexpected keyword argument.
  - Saving a switch image, and an adopted container's unmounted data, ends after ``load_timeout``.
  - Stopping a bring-up TI no longer lets its Supervisor start the collector once more.
  - A call to UTM that a restart of UTM or of the TI has undone is sent once more, instead of failing the wait.
  - A first deployment refuses a folder under the data root that holds another program's files, which a later purge
    would have deleted.
  - The playbook ``upgrade`` goes on after UTM has lost the members that could cover for the first batch.
  - A rollback on Podman no longer gives up when the broken container exits while it is being removed.
  - A container that fails on a full disk is reported with that cause.
  - When UTM reports a TI as down, the failure adds the cause that its host shows.
