package dev.weir.spring.internal;

import dev.weir.caller.internal.CurrentRequest;
import dev.weir.caller.internal.Request;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Has Spring's executors take the caller along to {@code @Async} methods and MVC's {@code Callable}s. A
 * {@code TaskDecorator} bean would not do: Boot 3 uses one only if it is the only one, and other starters offer theirs only
 * if there is none.
 */
final class CallerCarrier implements BeanPostProcessor {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        // A subclass may rely on the class of its tasks, as one with a queue by priority does.
        if (bean.getClass() == ThreadPoolTaskExecutor.class || bean.getClass() == SimpleAsyncTaskExecutor.class) {
            DirectFieldAccessor fields = new DirectFieldAccessor(bean);
            TaskDecorator theirs =
                    fields.getPropertyValue("taskDecorator") instanceof TaskDecorator own ? own : task -> task;
            fields.setPropertyValue("taskDecorator", (TaskDecorator) task -> withCaller(theirs.decorate(task)));
        }
        return bean;
    }

    private static Runnable withCaller(Runnable task) {
        Request caller = CurrentRequest.carried();
        return caller == null || Request.NONE.equals(caller) ? task : CurrentRequest.bind(caller, task);
    }
}
