%YAML 1.2
%TAG !e! tag:example.com,2000:
---
a:   !e!t   1
...
%YAML 1.1
---
b:   2
