# The fields of an invoice. The model writes a short explanation first, and that casts no vote.
template: "Extract this invoice: {text}"
samples: 4
schema:
  type: object
  properties:
    explanation: {type: string, maxLength: 160}
    vendor: {type: string, description: who is to be paid}
    total: {type: number}
    currency: {enum: [EUR, GBP, USD]}
  required: [explanation, vendor, total, currency]
  additionalProperties: false
