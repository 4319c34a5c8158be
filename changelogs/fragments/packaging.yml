---
minor_changes:
  - An ``execution-environment.yml`` describes an image for AWX with a pinned Helm, and ``meta/execution-environment.yml``
    declares the controller's libraries.
  - The target ``make bundle`` builds one archive for an air-gapped controller.
