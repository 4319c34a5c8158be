---
health_wait: false
