a   :   1
b:
      c:
       d: 2
      e:
f:

   g: 3
