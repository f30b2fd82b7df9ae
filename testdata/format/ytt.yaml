#@ load("@ytt:data", "data")
#@overlay/match by=overlay.all
---
spec:
    name: #@ data.values.name
    rows:
        #@ for row in data.values.rows:
        -  #@ row
        #@ end
        - 9
