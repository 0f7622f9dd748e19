package dev.weir.stacks.app

import dev.weir.cdi.RateLimited
import kotlinx.coroutines.delay
import org.springframework.stereotype.Component
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.RestController

@Component
open class SuspendingService {
    @RateLimited(value = "failing", rate = "3/15min")
    open suspend fun fail(): String {
        delay(5)
        error("after a suspension")
    }

    @RateLimited(maxConcurrent = 1, key = "header:X-Caller")
    open suspend fun alone(): String {
        delay(2000)
        return "ok"
    }

    @RateLimited(rate = "2/min", key = "header:X-Caller")
    open suspend fun lookUp(): String = "ok"
}

@RestController
open class SuspendingRoutes(private val service: SuspendingService) {
    @GetMapping("/suspend/fail")
    open suspend fun fail() = service.fail()

    @GetMapping("/suspend/alone")
    open suspend fun alone() = service.alone()

    @GetMapping("/suspend/later")
    open suspend fun later(): String {
        delay(5)
        return service.lookUp()
    }
}
