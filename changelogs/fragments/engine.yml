---
minor_changes:
  - >-
    The diff of a TI or of standalone UTM shows image names in place of ids, with short ids where only the content
    differs.
