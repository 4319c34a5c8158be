---
# Playbooks read these variables outside this role, so their defaults are applied where they are read.
{}
