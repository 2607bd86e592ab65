# The pronoun that a title or a given name usually goes with, in any language. It only serves to rule the other pronoun out.
# Names that both women and men have are left out. -ella stands for every name that ends so.
she: >
  mrs ms miss abigail agnes aisha alice alison amy angela ann anna anne astrid beatrice beth betty carmen carol caroline catherine
  charlotte chloe christine claire clara cynthia deborah diane donna dorothy edith eleanor elizabeth ellen emily emma erin eva eve
  fatima fiona grace greta hannah heather heidi helen holly ingrid irene isabel jane janet jennifer jessica jill joan judith julie
  karen kate katherine kathleen katie laura lauren leah lily linda louise lucy margaret marie martha mary megan mia michelle
  monica nadia nancy naomi natalie nicole olga olivia pamela paula priya rachel rebecca rita rose ruth sally samantha sarah sharon
  sofia sophia sophie stephanie susan tanya valerie wendy yasmin zoe -ella -etta -ette -ina -anna -ana -lia -ria -cia -sa -lda
  -nda -ara -ora -ena
he: >
  mr sir aaron adam ahmed alan albert alexander ali andrew anthony antonio arthur ben benjamin bill bob brian bruce carl carlos
  charles christopher colin daniel david dennis diego donald douglas edward eric ethan felix frank fred gary george gregory hans
  harry hassan henry hugo ian ivan jack jacob jake james jason jeff jeffrey jeremy jim joe john jonathan jorge jose joseph joshua
  juan justin karl keith kenneth kevin lars liam louis lucas luis luke marco marcus mark martin matt matthew michael miguel mike
  mohammed muhammad nathan nicholas noah oliver omar oscar pablo patrick paul pedro peter philip pierre raj ralph richard robert
  roger ronald ryan samuel scott sean simon stefan stephen steve steven thomas timothy tobias tom tony victor vincent walter
  william musa issa moussa
