# Adila and Kang 2021. The paper gives no other setting of the optimiser, so the rest are our defaults.
model: roberta-base # Inferred: the paper gives no size.
epochs: 8 # On MNLI; 50 on RTE.
batch_size: 20
optimizer: {lr: 1.1e-5}
record_train: after_epoch # As in the text. The authors' code records `during`.
