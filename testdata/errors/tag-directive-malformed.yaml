%TAG !e!
---
