a: |
	text
