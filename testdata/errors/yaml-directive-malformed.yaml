%YAML one
---
