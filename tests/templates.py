"""Chat templates that are too far from Ollama's built-in ones for it to keep them."""

HEADERS = """{{- bos_token }}
{%- set given = messages[0].content if messages[0].role == 'system' else '' %}
{{- '<h>system</h>\\n\\nIt is ' ~ strftime_now('%d %b %Y') ~ '.\\n' ~ given ~ '<eot>' }}
{%- for m in messages if m.role != 'system' %}
    {{- '<h>' ~ m.role ~ '</h>\\n\\n' ~ m.content | trim ~ '<eot>' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<h>assistant</h>\\n\\n' }}{% endif %}"""

CHATML = """{%- if tools %}{{ raise_exception('this branch is never taken') }}{% endif %}
{%- if messages[0].role != 'system' %}
    {{- '<|im_start|>system\\nBe "brief" {{ always }}.<|im_end|>\\n' }}
{%- endif %}
{%- for m in messages %}
    {{- '<|im_start|>' ~ m.role ~ '\\n' }}
    {%- generation %}{{ m.content.split('</think>')[-1] }}{% endgeneration %}
    {{- '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|im_start|>assistant\\n' ~ ('' if enable_thinking else '<think>\\n\\n</think>\\n\\n') }}
{%- endif %}"""
