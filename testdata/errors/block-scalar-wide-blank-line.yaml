a: |
     
  text
