```yaml
a: 1
```
