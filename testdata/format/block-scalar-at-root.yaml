---   |
    one
---   >
 two
