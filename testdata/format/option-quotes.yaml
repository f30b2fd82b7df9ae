# style: quotes=single
- "a"
- "it's"
- "\n"
- plain
