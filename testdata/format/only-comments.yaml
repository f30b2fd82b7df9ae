

  # one  


#two

