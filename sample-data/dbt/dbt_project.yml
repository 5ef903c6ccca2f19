name: shop
profile: shop

snapshots:
  shop:
    +hard_deletes: invalidate
