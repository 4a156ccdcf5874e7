from django import template
from django.template.context import RequestContext
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag(takes_context=True)
def project_url(context: RequestContext, name: str, *args: object) -> str:
    """The address of a page of the project that is being shown."""
    return reverse(name, args=[context.request.member.project.slug, *args])  # type: ignore[attr-defined]


@register.simple_tag(takes_context=True)
def tab(context: RequestContext, name: str, label: str, *also: str) -> SafeString:
    match = context.request.resolver_match
    is_current = match is not None and match.url_name in (name, *also)
    current = SafeString(' aria-current="page"' * is_current)
    return format_html('<a href="{}"{}>{}</a>', project_url(context, name), current, label)


@register.filter
def figure(value: float | None) -> str:
    """A coefficient, with a real minus sign."""
    return "undefined" if value is None else f"{value:z.3f}".replace("-", "−")


@register.filter
def percent_of(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}" if whole else "0"


@register.filter
def duration(seconds: int) -> str:
    if seconds < 60:
        return f"{seconds} s"
    return f"{round(seconds / 60)} min" if seconds < 3600 else f"{seconds / 3600:.1f} h"
