a: 	1	# c
b: 	[	2,	3]	
c:
  - 	d	e
