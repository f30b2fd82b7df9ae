---
---
# only a comment
---
a:   1
---
