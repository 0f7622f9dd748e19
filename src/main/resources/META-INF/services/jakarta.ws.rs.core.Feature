dev.weir.rest.internal.WeirFeature
