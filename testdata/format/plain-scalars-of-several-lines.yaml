a:
      one
         two


      three
b:
    -   four
        five
