# What the OpenAPI document needs beyond the .proto files.
openapiOptions:
  file:
    - file: courierd/v1/city.proto
      option:
        info:
          title: courierd
          description: Dispatch for same-city delivery. The courier stream is gRPC only.
          version: v1
          license:
            name: Apache-2.0
        securityDefinitions:
          security:
            bearer:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: The word Bearer, a space, and a token.
        security:
          - securityRequirement:
              bearer: {}
  method:
    - method: courierd.v1.OrderService.CreateOrder
      option:
        parameters:
          headers:
            - name: Idempotency-Key
              type: STRING
              description: Required unless the body has idempotencyKey.
