namespace: prod
resources:
  - ../base
images:
  - name: shop/till
    newTag: "1.5"
