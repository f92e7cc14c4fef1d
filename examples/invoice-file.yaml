# The fields of an invoice that is a file. The model must take images and PDFs.
template: "Extract this invoice: {file}"
samples: 4
schema:
  type: object
  properties:
    vendor: {type: string, description: who is to be paid}
    total: {type: number}
    currency: {enum: [EUR, GBP, USD]}
  required: [vendor, total, currency]
  additionalProperties: false
