package dev.weir.shop;

import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.EnableAsync;

/** Apart from the application's class, so that a test of one controller needs no cache. */
@Configuration(proxyBeanMethods = false)
@EnableAsync
@EnableCaching
class Features {}
