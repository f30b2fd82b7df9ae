image: shop:1 # {"$imagepolicy": "ops:shop"}
