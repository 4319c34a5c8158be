---
security_fixes:
  - A failed check of the role dts's variables no longer prints a kubeconfig that was given as a mapping.
  - Modules no longer show or log a login or query inside a URL, a misspelt secret option, or a remote-write header.
  - The lookup dpu_targets no longer leaves a kubeconfig's client key in the temporary folder.
bugfixes:
  - A purge follows no symbolic link and enters no mount that appears while it runs.
  - A purge spares a folder whose state.json is another program's.
