from django import forms

from annotate.models import Invitation


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Invitation.Role.choices)
    label = forms.CharField(label="Who it is for", max_length=200, required=False)
    email = forms.EmailField(label="Send it to this e-mail address", required=False)
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=90, initial=7)


class MemberForm(forms.Form):
    is_lead = forms.BooleanField(label="Lead", required=False)
    is_annotator = forms.BooleanField(label="Annotator", required=False)
    cap = forms.IntegerField(
        label="Most traces",
        min_value=0,
        max_value=10**6,
        required=False,
        help_text="Empty: the project's cap.",
    )
