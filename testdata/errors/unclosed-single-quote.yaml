a: 'open
---
b: 2
