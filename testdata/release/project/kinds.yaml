kind: Job
---
kind: Role
