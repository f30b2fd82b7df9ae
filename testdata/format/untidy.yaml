

# The shop's till.  
apiVersion:   apps/v1
kind : Deployment
metadata:
    name: till    # the old name stays
    labels: {app: till ,tier:   front}



spec:
    # Two, so that one can restart.
    replicas: 2 # kpt-set: ${replicas}
    template:
        spec:
            containers:
                -   name: till
                    image: shop/till:1.4 # {"$imagepolicy": "ops:till"}
                    args: [ '--port', "80" ,--quiet ]
                    ports:
                    - containerPort: 80
                # - name: debug
            volumes:
                - name: cache
