from django import forms
from django.contrib.auth.forms import UserCreationForm

from frweb.accounts.models import User

USERNAME_HELP = "Letters, digits and @ . + - _"


class SetupForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": USERNAME_HELP}
        widgets = {"username": forms.TextInput({"autocomplete": "username"})}


class NewUserForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ("username", "is_superuser")
        labels = {"is_superuser": "Administrator"}
        help_texts = {"username": USERNAME_HELP, "is_superuser": ""}
